from oncoweave.api.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ReferenceRequest(_message.Message):
    __slots__ = ("options", "fasta", "genes", "preferred_transcripts", "conservation", "open_chromatin", "tf_peaks", "enhancers", "hot", "sensitive", "ultrasensitive", "ultraconserved", "segmental_duplications", "motifs", "networks", "negative_selection", "cancer_genes", "constraint", "domains", "polymorphisms", "signal", "build", "motif_p_value")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    FASTA_FIELD_NUMBER: _ClassVar[int]
    GENES_FIELD_NUMBER: _ClassVar[int]
    PREFERRED_TRANSCRIPTS_FIELD_NUMBER: _ClassVar[int]
    CONSERVATION_FIELD_NUMBER: _ClassVar[int]
    OPEN_CHROMATIN_FIELD_NUMBER: _ClassVar[int]
    TF_PEAKS_FIELD_NUMBER: _ClassVar[int]
    ENHANCERS_FIELD_NUMBER: _ClassVar[int]
    HOT_FIELD_NUMBER: _ClassVar[int]
    SENSITIVE_FIELD_NUMBER: _ClassVar[int]
    ULTRASENSITIVE_FIELD_NUMBER: _ClassVar[int]
    ULTRACONSERVED_FIELD_NUMBER: _ClassVar[int]
    SEGMENTAL_DUPLICATIONS_FIELD_NUMBER: _ClassVar[int]
    MOTIFS_FIELD_NUMBER: _ClassVar[int]
    NETWORKS_FIELD_NUMBER: _ClassVar[int]
    NEGATIVE_SELECTION_FIELD_NUMBER: _ClassVar[int]
    CANCER_GENES_FIELD_NUMBER: _ClassVar[int]
    CONSTRAINT_FIELD_NUMBER: _ClassVar[int]
    DOMAINS_FIELD_NUMBER: _ClassVar[int]
    POLYMORPHISMS_FIELD_NUMBER: _ClassVar[int]
    SIGNAL_FIELD_NUMBER: _ClassVar[int]
    BUILD_FIELD_NUMBER: _ClassVar[int]
    MOTIF_P_VALUE_FIELD_NUMBER: _ClassVar[int]
    options: _common_pb2.StepOptions
    fasta: str
    genes: str
    preferred_transcripts: str
    conservation: str
    open_chromatin: _containers.RepeatedScalarFieldContainer[str]
    tf_peaks: _containers.RepeatedScalarFieldContainer[str]
    enhancers: _containers.RepeatedScalarFieldContainer[str]
    hot: _containers.RepeatedScalarFieldContainer[str]
    sensitive: _containers.RepeatedScalarFieldContainer[str]
    ultrasensitive: _containers.RepeatedScalarFieldContainer[str]
    ultraconserved: _containers.RepeatedScalarFieldContainer[str]
    segmental_duplications: _containers.RepeatedScalarFieldContainer[str]
    motifs: str
    networks: _containers.RepeatedScalarFieldContainer[str]
    negative_selection: str
    cancer_genes: str
    constraint: str
    domains: str
    polymorphisms: _containers.RepeatedScalarFieldContainer[str]
    signal: _containers.RepeatedCompositeFieldContainer[_common_pb2.LabelledArtifact]
    build: str
    motif_p_value: float
    def __init__(self, options: _Optional[_Union[_common_pb2.StepOptions, _Mapping]] = ..., fasta: _Optional[str] = ..., genes: _Optional[str] = ..., preferred_transcripts: _Optional[str] = ..., conservation: _Optional[str] = ..., open_chromatin: _Optional[_Iterable[str]] = ..., tf_peaks: _Optional[_Iterable[str]] = ..., enhancers: _Optional[_Iterable[str]] = ..., hot: _Optional[_Iterable[str]] = ..., sensitive: _Optional[_Iterable[str]] = ..., ultrasensitive: _Optional[_Iterable[str]] = ..., ultraconserved: _Optional[_Iterable[str]] = ..., segmental_duplications: _Optional[_Iterable[str]] = ..., motifs: _Optional[str] = ..., networks: _Optional[_Iterable[str]] = ..., negative_selection: _Optional[str] = ..., cancer_genes: _Optional[str] = ..., constraint: _Optional[str] = ..., domains: _Optional[str] = ..., polymorphisms: _Optional[_Iterable[str]] = ..., signal: _Optional[_Iterable[_Union[_common_pb2.LabelledArtifact, _Mapping]]] = ..., build: _Optional[str] = ..., motif_p_value: _Optional[float] = ...) -> None: ...

class ReferenceResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: _common_pb2.Progress
    result: _common_pb2.StepResult
    def __init__(self, progress: _Optional[_Union[_common_pb2.Progress, _Mapping]] = ..., result: _Optional[_Union[_common_pb2.StepResult, _Mapping]] = ...) -> None: ...

class AnnotateRequest(_message.Message):
    __slots__ = ("options", "variants", "reference", "structural", "germline", "lof_labels", "all_transcripts", "keep_filtered", "tumor", "normal", "trees", "seed", "consequences_only")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    VARIANTS_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    STRUCTURAL_FIELD_NUMBER: _ClassVar[int]
    GERMLINE_FIELD_NUMBER: _ClassVar[int]
    LOF_LABELS_FIELD_NUMBER: _ClassVar[int]
    ALL_TRANSCRIPTS_FIELD_NUMBER: _ClassVar[int]
    KEEP_FILTERED_FIELD_NUMBER: _ClassVar[int]
    TUMOR_FIELD_NUMBER: _ClassVar[int]
    NORMAL_FIELD_NUMBER: _ClassVar[int]
    TREES_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    CONSEQUENCES_ONLY_FIELD_NUMBER: _ClassVar[int]
    options: _common_pb2.StepOptions
    variants: _containers.RepeatedScalarFieldContainer[str]
    reference: str
    structural: _containers.RepeatedScalarFieldContainer[str]
    germline: _containers.RepeatedScalarFieldContainer[str]
    lof_labels: str
    all_transcripts: bool
    keep_filtered: bool
    tumor: _containers.RepeatedScalarFieldContainer[str]
    normal: _containers.RepeatedScalarFieldContainer[str]
    trees: int
    seed: int
    consequences_only: bool
    def __init__(self, options: _Optional[_Union[_common_pb2.StepOptions, _Mapping]] = ..., variants: _Optional[_Iterable[str]] = ..., reference: _Optional[str] = ..., structural: _Optional[_Iterable[str]] = ..., germline: _Optional[_Iterable[str]] = ..., lof_labels: _Optional[str] = ..., all_transcripts: _Optional[bool] = ..., keep_filtered: _Optional[bool] = ..., tumor: _Optional[_Iterable[str]] = ..., normal: _Optional[_Iterable[str]] = ..., trees: _Optional[int] = ..., seed: _Optional[int] = ..., consequences_only: _Optional[bool] = ...) -> None: ...

class AnnotateResponse(_message.Message):
    __slots__ = ("progress", "result")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    progress: _common_pb2.Progress
    result: _common_pb2.StepResult
    def __init__(self, progress: _Optional[_Union[_common_pb2.Progress, _Mapping]] = ..., result: _Optional[_Union[_common_pb2.StepResult, _Mapping]] = ...) -> None: ...

class AnnotateBatchesRequest(_message.Message):
    __slots__ = ("options", "reference", "all_transcripts", "consequences_only", "batch")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    ALL_TRANSCRIPTS_FIELD_NUMBER: _ClassVar[int]
    CONSEQUENCES_ONLY_FIELD_NUMBER: _ClassVar[int]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    options: _common_pb2.StepOptions
    reference: str
    all_transcripts: bool
    consequences_only: bool
    batch: VariantBatch
    def __init__(self, options: _Optional[_Union[_common_pb2.StepOptions, _Mapping]] = ..., reference: _Optional[str] = ..., all_transcripts: _Optional[bool] = ..., consequences_only: _Optional[bool] = ..., batch: _Optional[_Union[VariantBatch, _Mapping]] = ...) -> None: ...

class VariantBatch(_message.Message):
    __slots__ = ("chromosome", "position", "ref", "alt")
    CHROMOSOME_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    REF_FIELD_NUMBER: _ClassVar[int]
    ALT_FIELD_NUMBER: _ClassVar[int]
    chromosome: _containers.RepeatedScalarFieldContainer[str]
    position: _containers.RepeatedScalarFieldContainer[int]
    ref: _containers.RepeatedScalarFieldContainer[str]
    alt: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, chromosome: _Optional[_Iterable[str]] = ..., position: _Optional[_Iterable[int]] = ..., ref: _Optional[_Iterable[str]] = ..., alt: _Optional[_Iterable[str]] = ...) -> None: ...

class AnnotateBatchesResponse(_message.Message):
    __slots__ = ("table", "set_aside")
    class SetAsideEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    TABLE_FIELD_NUMBER: _ClassVar[int]
    SET_ASIDE_FIELD_NUMBER: _ClassVar[int]
    table: str
    set_aside: _containers.ScalarMap[str, int]
    def __init__(self, table: _Optional[str] = ..., set_aside: _Optional[_Mapping[str, int]] = ...) -> None: ...
