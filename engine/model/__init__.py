"""The model. `checkpoint`, `defaults` and `job` import no torch, so the page is up before it loads."""
