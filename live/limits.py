"""What is refused for its size or its pace. Each is well above real use. docs/protocol.md lists them.

The length of a remark is part of its type, in detectors/events/remarks.py.
"""

MEBIBYTE = 2**20

MOST_MESSAGE_BYTES = MEBIBYTE
MOST_TURN_CHARACTERS = 100_000  # about 18,000 words, or two hours of monologue
MOST_NAME_CHARACTERS = 200
MOST_SPEAKERS = 200

MOST_HOURS, MOST_TURNS = 12, 20_000  # in a session; a long real one has 3 and 5,000

MOST_TEXT_FILE_BYTES = 10 * MEBIBYTE  # twelve hours of captions are under 2
MOST_DOCUMENT_BYTES = 50 * MEBIBYTE  # Word, packed or unpacked, and ELAN: mostly markup
MOST_FILE_LINES = 200_000  # of text, or paragraphs in Word
MOST_JSON_FILE_BYTES = 250 * MEBIBYTE  # it may hold a whole corpus

MOST_REQUESTS_AT_ONCE, MOST_REQUESTS_A_SECOND = 1000, 100  # with one token
# Of one room's content, waiting for the models. Past either, its sender is made to wait.
MOST_WAITING_PIECES, MOST_WAITING_BYTES = 2000, 16 * MEBIBYTE
