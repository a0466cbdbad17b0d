from tests.integrity.conftest import fresh

__all__ = ["fresh"]
