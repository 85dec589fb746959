mcp_servers:
  ops:
    command: python
    args: [ops.py]
    env: {CHECKOUT_PORT: "8900"}
    read_only: [service_status, recent_log, resource_usage]

web_fetch: {allow: [127.0.0.1]}  # the service has the runbooks

# Put your own channel's and your own id in place of these. A Discord id works as well.
approvals:
  approvers: ["slack:U012AB3CD"]
  remind_seconds: 300
  expire_seconds: 1800

alerts:
  routes:
    - channel: "slack:C012AB3CD"
      responders: ["slack:U012AB3CD"]
      wait_seconds: 30  # after a write; the alerts resolve in about 15
