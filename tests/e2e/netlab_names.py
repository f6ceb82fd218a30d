"""The lab's name server, and just enough of the DNS wire format for it and for the tests."""

import collections
import socket
import struct
import threading

TYPES = {"A": 1, "CNAME": 5, "PTR": 12, "MX": 15, "TXT": 16, "AAAA": 28, "SRV": 33, "HTTPS": 65, "ANY": 255}
TYPE_NAMES = {number: name for name, number in TYPES.items()}
NOERROR, FORMERR, SERVFAIL, NXDOMAIN = range(4)
TRUNCATED = 0x0200
TTL = 60

# `name` is in lower case, `type` a key of TYPES or a number, `transport` "udp" or "tcp", and `server` an address.
Query = collections.namedtuple("Query", "name type transport server message")


def encode_name(name):
    return b"".join(bytes([len(label)]) + label.encode("latin-1") for label in name.split(".") if label) + b"\0"


def make_query(name, kind="A", number=0x1234):
    return struct.pack("!6H", number, 0x0100, 1, 0, 0, 0) + encode_name(name) + struct.pack("!HH", TYPES[kind], 1)


def read_question(message):
    """The name, the type and the offset of the question's end."""
    labels, offset = [], 12
    while size := message[offset]:
        labels.append(message[offset + 1:offset + 1 + size].decode("latin-1"))
        offset += 1 + size
    number, _ = struct.unpack_from("!HH", message, offset + 1)
    return ".".join(labels).lower(), TYPE_NAMES.get(number, number), offset + 5


def encode_record(name, kind, value):
    """The value of an SRV record is (port, target)."""
    if kind in ("A", "AAAA"):
        data = socket.inet_pton(socket.AF_INET if kind == "A" else socket.AF_INET6, value)
    elif kind == "TXT":
        data = bytes([len(value)]) + value.encode()
    elif kind == "SRV":
        data = struct.pack("!3H", 0, 0, value[0]) + encode_name(value[1])
    elif kind in ("CNAME", "PTR"):
        data = encode_name(value)
    else:
        data = value
    return encode_name(name) + struct.pack("!HHIH", TYPES[kind], 1, TTL, len(data)) + data


def make_reply(message, records=(), flags=NOERROR):
    """A reply to the query in `message`. The records are encoded ones, and `flags` holds the return code too."""
    header = message[:2] + struct.pack("!5H", 0x8180 | flags, 1, len(records), 0, 0)
    return header + message[12:read_question(message)[2]] + b"".join(records)


class NameServer:
    """A test may change `zone`, or set `respond` to a function from a Query to a list of replies, which may block."""

    def __init__(self, zone):
        self.zone = {name: list(records) for name, records in zone.items()}
        self.respond = self.truthfully
        self.queries = []
        self.released = threading.Event()

    def truthfully(self, query):
        records, name = [], query.name
        while query.type != "CNAME" and (target := dict(self.zone.get(name, ())).get("CNAME")) and len(records) < 8:
            records.append(encode_record(name, "CNAME", target))
            name = target
        records += [encode_record(name, *record) for record in self.zone.get(name, ()) if record[0] == query.type]
        reply = make_reply(query.message, records, NOERROR if name in self.zone else NXDOMAIN)
        if len(reply) > 512 and query.transport == "udp":
            return [make_reply(query.message, flags=TRUNCATED)]
        return [reply]

    def only_over_tcp(self, query):
        if query.transport == "udp":
            return [make_reply(query.message, flags=TRUNCATED)]
        return self.truthfully(query)

    def once_released(self, query):
        """Holds every reply back until `released` is set."""
        self.released.wait()
        return self.truthfully(query)

    def note(self, message, transport, server):
        """Records a message. One that is no query has the name None."""
        try:
            name, kind, _ = read_question(message)
        except (IndexError, struct.error):
            name = kind = None
        query = Query(name, kind, transport, server, message)
        self.queries.append(query)
        return query

    def replies_to(self, query):
        return [] if query.name is None else self.respond(query)
