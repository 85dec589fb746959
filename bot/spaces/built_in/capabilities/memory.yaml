name: memory
description: Notes that an agent keeps from one meeting of its task to the next.
prompt: When you learn something that a later meeting here will need, remember it. Forget notes that have become wrong.
tools: [remember, forget]
