"""The package's errors."""


class HarecError(Exception):
    """Base of every error that this package raises on purpose."""


class HarecValueError(HarecError, ValueError):
    """An argument has the right type and a wrong value."""


class HarecTypeError(HarecError, TypeError):
    """An argument has the wrong type."""


class ModelError(HarecValueError):
    """A model or checkpoint is missing, damaged or not one of ours."""


class SourceError(HarecError):
    """A video, camera or stream cannot be read."""


class DataError(HarecValueError):
    """A data set cannot be understood or trained on."""
