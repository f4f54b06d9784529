"""Putting a user's boxes on a clip, whichever form of the video they were made on.

A box file seldom says what its frames count or which picture it describes. So every way to read it is listed,
as a numbering of frames with a picture. The file's own statements and the clip's pictures then choose one.
"""
