"""A session in the formats that other programs read. docs/reports.md describes them."""
