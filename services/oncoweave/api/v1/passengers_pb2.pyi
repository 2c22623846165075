from oncoweave.api.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class NullsRequest(_message.Message):
    __slots__ = ("options", "variants", "reference", "drivers", "mask", "coverage", "null_model", "window", "context", "compare", "compare_windows", "seed")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    VARIANTS_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    DRIVERS_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    NULL_MODEL_FIELD_NUMBER: _ClassVar[int]
    WINDOW_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    COMPARE_FIELD_NUMBER: _ClassVar[int]
    COMPARE_WINDOWS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    options: _common_pb2.StepOptions
    variants: str
    reference: str
    drivers: str
    mask: _containers.RepeatedScalarFieldContainer[str]
    coverage: str
    null_model: str
    window: int
    context: str
    compare: _containers.RepeatedScalarFieldContainer[str]
    compare_windows: _containers.RepeatedScalarFieldContainer[int]
    seed: int
    def __init__(self, options: _Optional[_Union[_common_pb2.StepOptions, _Mapping]] = ..., variants: _Optional[str] = ..., reference: _Optional[str] = ..., drivers: _Optional[str] = ..., mask: _Optional[_Iterable[str]] = ..., coverage: _Optional[str] = ..., null_model: _Optional[str] = ..., window: _Optional[int] = ..., context: _Optional[str] = ..., compare: _Optional[_Iterable[str]] = ..., compare_windows: _Optional[_Iterable[int]] = ..., seed: _Optional[int] = ...) -> None: ...

class NullsResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: _common_pb2.Progress
    result: _common_pb2.StepResult
    def __init__(self, progress: _Optional[_Union[_common_pb2.Progress, _Mapping]] = ..., result: _Optional[_Union[_common_pb2.StepResult, _Mapping]] = ...) -> None: ...

class PassengersRequest(_message.Message):
    __slots__ = ("options", "variants", "null", "reference", "drivers", "mask", "samples", "gene_sets", "factor_families", "expression", "signatures", "subclones", "segments", "catalog", "permutations", "folds", "min_tumors", "min_sites", "max_mutations", "structural_permutations", "seed")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    VARIANTS_FIELD_NUMBER: _ClassVar[int]
    NULL_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    DRIVERS_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    SAMPLES_FIELD_NUMBER: _ClassVar[int]
    GENE_SETS_FIELD_NUMBER: _ClassVar[int]
    FACTOR_FAMILIES_FIELD_NUMBER: _ClassVar[int]
    EXPRESSION_FIELD_NUMBER: _ClassVar[int]
    SIGNATURES_FIELD_NUMBER: _ClassVar[int]
    SUBCLONES_FIELD_NUMBER: _ClassVar[int]
    SEGMENTS_FIELD_NUMBER: _ClassVar[int]
    CATALOG_FIELD_NUMBER: _ClassVar[int]
    PERMUTATIONS_FIELD_NUMBER: _ClassVar[int]
    FOLDS_FIELD_NUMBER: _ClassVar[int]
    MIN_TUMORS_FIELD_NUMBER: _ClassVar[int]
    MIN_SITES_FIELD_NUMBER: _ClassVar[int]
    MAX_MUTATIONS_FIELD_NUMBER: _ClassVar[int]
    STRUCTURAL_PERMUTATIONS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    options: _common_pb2.StepOptions
    variants: str
    null: _containers.RepeatedScalarFieldContainer[str]
    reference: str
    drivers: str
    mask: _containers.RepeatedScalarFieldContainer[str]
    samples: str
    gene_sets: str
    factor_families: str
    expression: str
    signatures: str
    subclones: str
    segments: str
    catalog: str
    permutations: int
    folds: int
    min_tumors: int
    min_sites: int
    max_mutations: int
    structural_permutations: int
    seed: int
    def __init__(self, options: _Optional[_Union[_common_pb2.StepOptions, _Mapping]] = ..., variants: _Optional[str] = ..., null: _Optional[_Iterable[str]] = ..., reference: _Optional[str] = ..., drivers: _Optional[str] = ..., mask: _Optional[_Iterable[str]] = ..., samples: _Optional[str] = ..., gene_sets: _Optional[str] = ..., factor_families: _Optional[str] = ..., expression: _Optional[str] = ..., signatures: _Optional[str] = ..., subclones: _Optional[str] = ..., segments: _Optional[str] = ..., catalog: _Optional[str] = ..., permutations: _Optional[int] = ..., folds: _Optional[int] = ..., min_tumors: _Optional[int] = ..., min_sites: _Optional[int] = ..., max_mutations: _Optional[int] = ..., structural_permutations: _Optional[int] = ..., seed: _Optional[int] = ...) -> None: ...

class PassengersResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: _common_pb2.Progress
    result: _common_pb2.StepResult
    def __init__(self, progress: _Optional[_Union[_common_pb2.Progress, _Mapping]] = ..., result: _Optional[_Union[_common_pb2.StepResult, _Mapping]] = ...) -> None: ...
