"""What becomes of stored data: it expires, is erased, and is backed up."""
