# PROJECT is the folder that `greenroom init` wrote. WORKERS is how many workers to add.
x-greenroom: &greenroom
  build: .
  init: true  # reaps what MCP servers leave behind
  restart: unless-stopped
  env_file: ${PROJECT:-./project}/.env
  environment:
    REDIS_URL: redis://redis:6379/0
    GREENROOM_HTTP_PORT: "8080"
  volumes:
    - ${PROJECT:-./project}:/project:ro
  stop_grace_period: 90s  # a running write gets to finish
  depends_on:
    redis: {condition: service_healthy}

services:
  greenroom:
    <<: *greenroom
    ports:
      - 127.0.0.1:8080:8080

  worker:
    <<: *greenroom
    command: worker
    deploy:
      replicas: ${WORKERS:-0}

  redis:
    image: redis:7-bookworm
    restart: unless-stopped
    command: redis-server --appendonly yes --appendfsync always --maxmemory-policy noeviction
    volumes:
      - redis:/data
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 2s
      retries: 60

volumes:
  redis:
