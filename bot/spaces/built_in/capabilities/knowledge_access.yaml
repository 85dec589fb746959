name: knowledge_access
description: Lets an agent search its knowledge bases with queries of its own.
prompt: Before you state a fact that your documents may hold, search them.
tools: [search_knowledge]
