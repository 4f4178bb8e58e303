"""Git repositories that baker takes files from: their URLs, fetching, and trust."""
