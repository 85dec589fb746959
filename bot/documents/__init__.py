"""Reads documents: for attachments, `file_reader`, `web_fetch` and knowledge bases."""
