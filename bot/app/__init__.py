"""The use cases, and who may do them. Chat, the terminal and HTTP all come in through here.

A front end may read and follow a `Log`. It changes one only through a use case.
"""

from redis.exceptions import RedisError as StorageError

from bot.app.application import App
from bot.app.permissions import Caller
from bot.storage.delivery import StoredReceipt
from bot.storage.log import Log
from bot.storage.redis_errors import SILENT, diagnosis

__all__ = ["SILENT", "App", "Caller", "Log", "StorageError", "StoredReceipt", "diagnosis"]
