# Every key is optional. Run `greenroom check` after an edit; no restart is needed.

# models:
#   default: {name: MODEL, fallback: spare}
#   spare: {name: ANOTHER_MODEL}

# The time that the agents are told, if not UTC.
# time_zone: Europe/Berlin

# What a mention gets. `auto` answers at once, or proposes a meeting if the question needs one.
default_space: auto

# A channel's own kind of meeting.
# channels: {"slack:C012AB3CD": design-review}

# Documents from `greenroom knowledge add handbook docs/` are searched by words. With this they are
# searched by meaning too. `local` needs the extra 'local', and knows only English.
# knowledge_bases:
#   handbook: {embedding_model: local}

# A tool is a write, and needs approval, unless it is listed as read_only.
# mcp_servers:
#   ops: {command: python, args: [ops.py], read_only: [service_status]}

# Who may change settings and freeze writes in chat. With nobody listed, every member may.
# admins: ["slack:U012AB3CD"]

# Who may approve writes. With nobody listed, no write runs in chat.
approvals:
  approvers: []  # such as "slack:U012AB3CD" or "discord:80351110224678912"
