"""What kind of thing a candidate is, against what the blank asks for."""

from entityrank.templates.declaring import TemplateFunction

TEMPLATES: list[TemplateFunction] = []
