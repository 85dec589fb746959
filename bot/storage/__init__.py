"""Everything that is kept in Redis: logs, the ledger, leases, and the embedded server."""
