name: meeting-files
description: Files for the meeting, which people get when it ends.
prompt: Put code and documents in files, with write_file. People get the files, so do not repeat their text.
tools: [write_file, read_file, edit_file]
