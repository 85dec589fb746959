"""Takes a conversation out of Redis in one step, which no crash can leave half done."""

import shutil
from typing import Any

from bot.archive.records import FORGET
from bot.project import Project
from bot.storage import audit, keys
from bot.storage.log import TELL_BACKUP, Log, queues_for
from bot.storage.store import Store
from bot.storage.tasks import Task, experiment_name

# KEYS: the eleven that it names, then others to delete.
# ARGV: the eight that it names, then the queues. It must work when Redis is full.
REMOVE = f"""#!lua flags=allow-oom
{FORGET}{TELL_BACKUP}
local log, homes, audit, list, variables, changes, memory, threads, ended, audits, retired =
  unpack(KEYS)
local id, length, rows, last, default_of, drop_notes, drop_minutes, task = unpack(ARGV)
if redis.call('XLEN', log) ~= tonumber(length) then return 0 end

for _, thread in ipairs(redis.call('SMEMBERS', homes)) do
  if redis.call('HGET', threads, thread) == id then redis.call('HDEL', threads, thread) end
end

local function unnamed(stored)
  return string.gsub(stored, '"conversation":"' .. id .. '"', '"conversation":""')
end
for n, stored in ipairs(redis.call('LRANGE', changes, 0, -1)) do
  local text, found = unnamed(stored)
  if found > 0 then redis.call('LSET', changes, n - 1, text) end
end
for _, hash in ipairs({{variables, memory}}) do
  local stored = redis.call('HGETALL', hash)
  for n = 1, #stored, 2 do
    local text, found = unnamed(stored[n + 1])
    if found > 0 and hash == memory and drop_notes == '1' then
      redis.call('HDEL', hash, stored[n])
    elseif found > 0 then
      redis.call('HSET', hash, stored[n], text)
    end
  end
end

if rows ~= '' then
  redis.call('SET', audit, rows)
  redis.call('ZADD', audits, last, id)
end
if default_of ~= '' then redis.call('SADD', retired, default_of) end
redis.call('LREM', list, 0, id)
redis.call('ZREM', ended, id)
redis.call('ZREM', '{keys.UNFILED}', id)
redis.call('HDEL', '{keys.LIVE}', id)
redis.call('HDEL', '{keys.ACTIONS}', id)
redis.call('HDEL', '{keys.FIGURES}', id)
redis.call('ZREM', '{keys.TIMERS}', id)
if drop_minutes == '1' then forget(id) end
for n = 9, #ARGV do
  redis.call('SREM', '{keys.due("")}' .. ARGV[n], id)
  redis.call('LREM', '{keys.wake("")}' .. ARGV[n], 0, id)
end
tell_backup(id, task)
redis.call('UNLINK', log, homes, unpack(KEYS, 12))
return 1
"""


async def remove(
    project: Project,
    store: Store,
    log: Log,
    *,
    keep_audit: bool,
    keep_notes: bool,
    keep_minutes: bool = False,
) -> bool:
    """Removes an ended meeting. False, with nothing removed, if its log has grown or is gone.

    The caller must have checked the log as it is now, with no `await` since.
    """
    start, name, length, last = log.state.start, log.id, log.length, log.entries[-1].time
    rows, queues = audit.to_keep(log) if keep_audit else b"", queues_for(start)
    channel = experiment_name(start.experiment) if start.experiment else start.place.channel_id
    task = Task.of(channel, start.space)  # for a notice or a single call, which names none
    task = task.model_copy(update={"id": start.task or task.id})
    default_of = task.id if name == task.default_conversation else ""
    names = [
        *(key(name) for key in (keys.log, keys.threads, keys.audit)),
        *(key(task.id) for key in (keys.conversations, keys.variables, keys.changes, keys.memory)),
        *(keys.THREADS, keys.ENDED, keys.AUDITS, keys.RETIRED),
        *(key(name) for key in (keys.delivery, keys.files, keys.posted)),
        *(keys.lease(queue, name) for queue in queues),
    ]
    values: list[Any] = [name, length, rows, last, default_of, int(not keep_notes)]
    values += [int(not keep_minutes), task.id, *queues]
    if not await store.redis.register_script(REMOVE)(names, values):
        return False
    for saved in ("pictures", "files"):
        shutil.rmtree(project.data_folder / saved / name, ignore_errors=True)
    return True
