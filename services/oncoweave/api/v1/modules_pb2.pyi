from oncoweave.api.v1 import common_pb2 as _common_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ModulesRequest(_message.Message):
    __slots__ = ("options", "pairs", "grow_from", "max_size", "min_gain", "rounds", "permutations", "fdr", "seed")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    GROW_FROM_FIELD_NUMBER: _ClassVar[int]
    MAX_SIZE_FIELD_NUMBER: _ClassVar[int]
    MIN_GAIN_FIELD_NUMBER: _ClassVar[int]
    ROUNDS_FIELD_NUMBER: _ClassVar[int]
    PERMUTATIONS_FIELD_NUMBER: _ClassVar[int]
    FDR_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    options: _common_pb2.StepOptions
    pairs: str
    grow_from: str
    max_size: int
    min_gain: float
    rounds: int
    permutations: int
    fdr: float
    seed: int
    def __init__(self, options: _Optional[_Union[_common_pb2.StepOptions, _Mapping]] = ..., pairs: _Optional[str] = ..., grow_from: _Optional[str] = ..., max_size: _Optional[int] = ..., min_gain: _Optional[float] = ..., rounds: _Optional[int] = ..., permutations: _Optional[int] = ..., fdr: _Optional[float] = ..., seed: _Optional[int] = ...) -> None: ...

class ModulesResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: _common_pb2.Progress
    result: _common_pb2.StepResult
    def __init__(self, progress: _Optional[_Union[_common_pb2.Progress, _Mapping]] = ..., result: _Optional[_Union[_common_pb2.StepResult, _Mapping]] = ...) -> None: ...

class ClassesRequest(_message.Message):
    __slots__ = ("options", "cohort", "tree", "actionable", "flat", "min_size", "min_modularity", "min_frequency", "min_assayed", "max_depth", "permutations", "alpha", "refine", "robustness", "seed")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    COHORT_FIELD_NUMBER: _ClassVar[int]
    TREE_FIELD_NUMBER: _ClassVar[int]
    ACTIONABLE_FIELD_NUMBER: _ClassVar[int]
    FLAT_FIELD_NUMBER: _ClassVar[int]
    MIN_SIZE_FIELD_NUMBER: _ClassVar[int]
    MIN_MODULARITY_FIELD_NUMBER: _ClassVar[int]
    MIN_FREQUENCY_FIELD_NUMBER: _ClassVar[int]
    MIN_ASSAYED_FIELD_NUMBER: _ClassVar[int]
    MAX_DEPTH_FIELD_NUMBER: _ClassVar[int]
    PERMUTATIONS_FIELD_NUMBER: _ClassVar[int]
    ALPHA_FIELD_NUMBER: _ClassVar[int]
    REFINE_FIELD_NUMBER: _ClassVar[int]
    ROBUSTNESS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    options: _common_pb2.StepOptions
    cohort: str
    tree: str
    actionable: str
    flat: bool
    min_size: int
    min_modularity: float
    min_frequency: float
    min_assayed: float
    max_depth: int
    permutations: int
    alpha: float
    refine: bool
    robustness: bool
    seed: int
    def __init__(self, options: _Optional[_Union[_common_pb2.StepOptions, _Mapping]] = ..., cohort: _Optional[str] = ..., tree: _Optional[str] = ..., actionable: _Optional[str] = ..., flat: _Optional[bool] = ..., min_size: _Optional[int] = ..., min_modularity: _Optional[float] = ..., min_frequency: _Optional[float] = ..., min_assayed: _Optional[float] = ..., max_depth: _Optional[int] = ..., permutations: _Optional[int] = ..., alpha: _Optional[float] = ..., refine: _Optional[bool] = ..., robustness: _Optional[bool] = ..., seed: _Optional[int] = ...) -> None: ...

class ClassesResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: _common_pb2.Progress
    result: _common_pb2.StepResult
    def __init__(self, progress: _Optional[_Union[_common_pb2.Progress, _Mapping]] = ..., result: _Optional[_Union[_common_pb2.StepResult, _Mapping]] = ...) -> None: ...
