"""The operator's page and the HTTP API behind it. It sends commands and never writes an output."""
