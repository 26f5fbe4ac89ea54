"""From a request to token ids."""

from .request import Part, Request, Role, two_boxes
from .template import Prompt, Template, common_length

__all__ = ["Part", "Prompt", "Request", "Role", "Template", "common_length", "two_boxes"]
