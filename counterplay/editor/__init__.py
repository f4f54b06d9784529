"""The play editor: one `Session` and one page, joined by a notebook widget or by a local server."""
