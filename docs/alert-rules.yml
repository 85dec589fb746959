# Prometheus rules for a deployment that is scraped as the job "greenroom".
groups:
  - name: greenroom
    rules:
      - alert: GreenroomDown
        expr: up{job="greenroom"} == 0
        for: 2m
        annotations: {summary: "A process is down, or was refused at its start. Its log says why."}
      - alert: GreenroomRedisTakesNoWrites
        expr: greenroom_redis_writable == 0
        for: 1m
        annotations: {summary: "Redis is down, full or read-only, or refuses our user. See /readyz."}
      - alert: GreenroomQueueDown
        expr: greenroom_queue_up == 0 and greenroom_redis_writable == 1
        for: 1m
        annotations: {summary: "No wake-up reaches this process, so work starts late."}
      - alert: GreenroomWritesUnconfirmed
        expr: greenroom_replicas_ok == 0
        for: 1m
        annotations: {summary: "Redis has lost its replica or refuses INFO, so no write can run."}
      - alert: GreenroomConfigBroken
        expr: greenroom_config_ok == 0
        for: 2m
        annotations: {summary: "greenroom.yaml has an error, so nobody can approve a write."}
      - alert: GreenroomClockWrong
        expr: abs(greenroom_clock_skew_seconds) > 60
        for: 5m
        annotations: {summary: "This machine's clock or Redis's is wrong. Greenroom goes by Redis's."}
      - alert: GreenroomNotConnected
        expr: max by (platform) (greenroom_socket_up) == 0
        for: 2m
        annotations: {summary: "No process receives mentions from this platform."}
      - alert: GreenroomQueueUnserved
        expr: max by (queue) (greenroom_queue_waiting) > 0 and on () min(greenroom_redis_writable) == 1
        for: 5m
        annotations: {summary: "No process serves this queue."}
      - alert: GreenroomWriteUnknown
        expr: increase(greenroom_writes_total{outcome="unknown"}[10m]) > 0
        annotations: {summary: "Someone must check whether a write took effect."}
      - alert: GreenroomMeetingsFail
        expr: increase(greenroom_meetings_ended_total{reason="failed"}[10m]) > 0
        annotations: {summary: "A model or a tool is failing."}
