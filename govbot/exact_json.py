"""JSON in which fractions are exact."""

from decimal import Decimal

import msgspec

EXACT_JSON = msgspec.json.Encoder(decimal_format="number")
FROM_JSON = msgspec.json.Decoder(float_hook=Decimal)
