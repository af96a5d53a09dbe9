pools=["a"]
