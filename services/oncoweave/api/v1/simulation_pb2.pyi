from oncoweave.api.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SimulateRequest(_message.Message):
    __slots__ = ("options", "network_file", "fit", "tumors", "network", "factor", "advantage", "driver_rate", "passenger_rate", "final_size", "total_genes", "selectable_genes", "skew", "cell_fraction", "sampled_cells", "maf", "seed")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    NETWORK_FILE_FIELD_NUMBER: _ClassVar[int]
    FIT_FIELD_NUMBER: _ClassVar[int]
    TUMORS_FIELD_NUMBER: _ClassVar[int]
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    FACTOR_FIELD_NUMBER: _ClassVar[int]
    ADVANTAGE_FIELD_NUMBER: _ClassVar[int]
    DRIVER_RATE_FIELD_NUMBER: _ClassVar[int]
    PASSENGER_RATE_FIELD_NUMBER: _ClassVar[int]
    FINAL_SIZE_FIELD_NUMBER: _ClassVar[int]
    TOTAL_GENES_FIELD_NUMBER: _ClassVar[int]
    SELECTABLE_GENES_FIELD_NUMBER: _ClassVar[int]
    SKEW_FIELD_NUMBER: _ClassVar[int]
    CELL_FRACTION_FIELD_NUMBER: _ClassVar[int]
    SAMPLED_CELLS_FIELD_NUMBER: _ClassVar[int]
    MAF_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    options: _common_pb2.StepOptions
    network_file: str
    fit: str
    tumors: int
    network: str
    factor: float
    advantage: float
    driver_rate: float
    passenger_rate: float
    final_size: float
    total_genes: int
    selectable_genes: int
    skew: float
    cell_fraction: float
    sampled_cells: int
    maf: bool
    seed: int
    def __init__(self, options: _Optional[_Union[_common_pb2.StepOptions, _Mapping]] = ..., network_file: _Optional[str] = ..., fit: _Optional[str] = ..., tumors: _Optional[int] = ..., network: _Optional[str] = ..., factor: _Optional[float] = ..., advantage: _Optional[float] = ..., driver_rate: _Optional[float] = ..., passenger_rate: _Optional[float] = ..., final_size: _Optional[float] = ..., total_genes: _Optional[int] = ..., selectable_genes: _Optional[int] = ..., skew: _Optional[float] = ..., cell_fraction: _Optional[float] = ..., sampled_cells: _Optional[int] = ..., maf: _Optional[bool] = ..., seed: _Optional[int] = ...) -> None: ...

class SimulateResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: _common_pb2.Progress
    result: _common_pb2.StepResult
    def __init__(self, progress: _Optional[_Union[_common_pb2.Progress, _Mapping]] = ..., result: _Optional[_Union[_common_pb2.StepResult, _Mapping]] = ...) -> None: ...

class ExperimentRequest(_message.Message):
    __slots__ = ("options", "pairs", "truth", "against")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    TRUTH_FIELD_NUMBER: _ClassVar[int]
    AGAINST_FIELD_NUMBER: _ClassVar[int]
    options: _common_pb2.StepOptions
    pairs: _containers.RepeatedCompositeFieldContainer[_common_pb2.LabelledArtifact]
    truth: _containers.RepeatedCompositeFieldContainer[_common_pb2.LabelledArtifact]
    against: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, options: _Optional[_Union[_common_pb2.StepOptions, _Mapping]] = ..., pairs: _Optional[_Iterable[_Union[_common_pb2.LabelledArtifact, _Mapping]]] = ..., truth: _Optional[_Iterable[_Union[_common_pb2.LabelledArtifact, _Mapping]]] = ..., against: _Optional[_Iterable[str]] = ...) -> None: ...

class ExperimentResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: _common_pb2.Progress
    result: _common_pb2.StepResult
    def __init__(self, progress: _Optional[_Union[_common_pb2.Progress, _Mapping]] = ..., result: _Optional[_Union[_common_pb2.StepResult, _Mapping]] = ...) -> None: ...
