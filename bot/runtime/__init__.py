"""What makes meetings durable and moves them on: Redis, leases, queues and workers."""
