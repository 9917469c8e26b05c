std = "min"
max_line_length = 130
files["examples/love"] = { std = "luajit+love" }
