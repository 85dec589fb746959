"""The use cases, and who may do them. Every front end calls these."""
