"""What has been done to a part."""

from enum import StrEnum


class Condition(StrEnum):
    RAW = "raw"
    IN_PROCESS = "in_process"  # a machine was seen to start on it, or another is still to come
    FINISHED = "finished"
    SUSPECT = "suspect"
