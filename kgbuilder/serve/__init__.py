"""The HTTP API and the explorer. Start reading at `service.py`."""
