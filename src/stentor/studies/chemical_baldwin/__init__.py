"""The two papers joined: does a network's own learning guide its evolution?"""
