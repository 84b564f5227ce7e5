"""What python-oxmsg does not offer of an Outlook file."""

from dataclasses import replace
from typing import Any

_MESSAGE, _PROPERTIES = "__substg1.0_3701000D", "__properties_version1.0"


def embedded_message(attachment: Any) -> Any:
    """The message that an attachment is, or None. Its properties' header is eight bytes shorter than a file's."""
    from oxmsg import Message

    for storage in attachment._storage.storages:
        if storage.name == _MESSAGE and any(each.name == _PROPERTIES for each in storage.streams):
            streams = [
                replace(each, bytes_=each.bytes_[:24] + bytes(8) + each.bytes_[24:])
                if each.name == _PROPERTIES
                else each
                for each in storage.streams
            ]
            return Message(replace(storage, streams=tuple(streams)))
    return None
