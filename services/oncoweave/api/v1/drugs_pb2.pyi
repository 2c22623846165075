from oncoweave.api.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class DrugsRequest(_message.Message):
    __slots__ = ("options", "lines", "response", "pairs", "modules", "pathways", "samples", "drug_info", "calls", "cohort", "all_pairs", "single_events", "measure", "covariates", "tumor_type", "min_samples", "min_carriers", "fdr", "permutations", "bandwidth", "max_rows", "seed")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    LINES_FIELD_NUMBER: _ClassVar[int]
    RESPONSE_FIELD_NUMBER: _ClassVar[int]
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    MODULES_FIELD_NUMBER: _ClassVar[int]
    PATHWAYS_FIELD_NUMBER: _ClassVar[int]
    SAMPLES_FIELD_NUMBER: _ClassVar[int]
    DRUG_INFO_FIELD_NUMBER: _ClassVar[int]
    CALLS_FIELD_NUMBER: _ClassVar[int]
    COHORT_FIELD_NUMBER: _ClassVar[int]
    ALL_PAIRS_FIELD_NUMBER: _ClassVar[int]
    SINGLE_EVENTS_FIELD_NUMBER: _ClassVar[int]
    MEASURE_FIELD_NUMBER: _ClassVar[int]
    COVARIATES_FIELD_NUMBER: _ClassVar[int]
    TUMOR_TYPE_FIELD_NUMBER: _ClassVar[int]
    MIN_SAMPLES_FIELD_NUMBER: _ClassVar[int]
    MIN_CARRIERS_FIELD_NUMBER: _ClassVar[int]
    FDR_FIELD_NUMBER: _ClassVar[int]
    PERMUTATIONS_FIELD_NUMBER: _ClassVar[int]
    BANDWIDTH_FIELD_NUMBER: _ClassVar[int]
    MAX_ROWS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    options: _common_pb2.StepOptions
    lines: str
    response: str
    pairs: str
    modules: str
    pathways: str
    samples: _containers.RepeatedScalarFieldContainer[str]
    drug_info: str
    calls: str
    cohort: str
    all_pairs: bool
    single_events: str
    measure: str
    covariates: _containers.RepeatedScalarFieldContainer[str]
    tumor_type: str
    min_samples: int
    min_carriers: int
    fdr: float
    permutations: int
    bandwidth: float
    max_rows: int
    seed: int
    def __init__(self, options: _Optional[_Union[_common_pb2.StepOptions, _Mapping]] = ..., lines: _Optional[str] = ..., response: _Optional[str] = ..., pairs: _Optional[str] = ..., modules: _Optional[str] = ..., pathways: _Optional[str] = ..., samples: _Optional[_Iterable[str]] = ..., drug_info: _Optional[str] = ..., calls: _Optional[str] = ..., cohort: _Optional[str] = ..., all_pairs: _Optional[bool] = ..., single_events: _Optional[str] = ..., measure: _Optional[str] = ..., covariates: _Optional[_Iterable[str]] = ..., tumor_type: _Optional[str] = ..., min_samples: _Optional[int] = ..., min_carriers: _Optional[int] = ..., fdr: _Optional[float] = ..., permutations: _Optional[int] = ..., bandwidth: _Optional[float] = ..., max_rows: _Optional[int] = ..., seed: _Optional[int] = ...) -> None: ...

class DrugsResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: _common_pb2.Progress
    result: _common_pb2.StepResult
    def __init__(self, progress: _Optional[_Union[_common_pb2.Progress, _Mapping]] = ..., result: _Optional[_Union[_common_pb2.StepResult, _Mapping]] = ...) -> None: ...

class SignaturesRequest(_message.Message):
    __slots__ = ("options", "expression", "gene_sets", "cohort", "pairs", "modules", "pathways", "exponent", "ties", "aliases", "min_genes", "min_samples", "fdr", "max_rows", "seed")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    EXPRESSION_FIELD_NUMBER: _ClassVar[int]
    GENE_SETS_FIELD_NUMBER: _ClassVar[int]
    COHORT_FIELD_NUMBER: _ClassVar[int]
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    MODULES_FIELD_NUMBER: _ClassVar[int]
    PATHWAYS_FIELD_NUMBER: _ClassVar[int]
    EXPONENT_FIELD_NUMBER: _ClassVar[int]
    TIES_FIELD_NUMBER: _ClassVar[int]
    ALIASES_FIELD_NUMBER: _ClassVar[int]
    MIN_GENES_FIELD_NUMBER: _ClassVar[int]
    MIN_SAMPLES_FIELD_NUMBER: _ClassVar[int]
    FDR_FIELD_NUMBER: _ClassVar[int]
    MAX_ROWS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    options: _common_pb2.StepOptions
    expression: str
    gene_sets: str
    cohort: str
    pairs: str
    modules: str
    pathways: str
    exponent: float
    ties: str
    aliases: bool
    min_genes: int
    min_samples: int
    fdr: float
    max_rows: int
    seed: int
    def __init__(self, options: _Optional[_Union[_common_pb2.StepOptions, _Mapping]] = ..., expression: _Optional[str] = ..., gene_sets: _Optional[str] = ..., cohort: _Optional[str] = ..., pairs: _Optional[str] = ..., modules: _Optional[str] = ..., pathways: _Optional[str] = ..., exponent: _Optional[float] = ..., ties: _Optional[str] = ..., aliases: _Optional[bool] = ..., min_genes: _Optional[int] = ..., min_samples: _Optional[int] = ..., fdr: _Optional[float] = ..., max_rows: _Optional[int] = ..., seed: _Optional[int] = ...) -> None: ...

class SignaturesResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: _common_pb2.Progress
    result: _common_pb2.StepResult
    def __init__(self, progress: _Optional[_Union[_common_pb2.Progress, _Mapping]] = ..., result: _Optional[_Union[_common_pb2.StepResult, _Mapping]] = ...) -> None: ...
