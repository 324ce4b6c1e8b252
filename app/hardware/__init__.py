"""The robotic head: hearing, seeing and moving. Nothing here imports Qt."""
