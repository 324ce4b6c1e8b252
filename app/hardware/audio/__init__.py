"""The cues in stereo sound, and what they say of direction."""
