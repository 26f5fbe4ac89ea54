"""From a request to token ids."""

from .request import Part, Request, Role, Setting, tool_part, two_boxes
from .template import Prompt, Template, common_length

__all__ = ["Part", "Prompt", "Request", "Role", "Setting", "Template", "common_length", "tool_part", "two_boxes"]
