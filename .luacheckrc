std = "min"
max_line_length = 130
files["examples/love"] = { std = "luajit+love" }
files["cli/tests"] = { std = "luajit", globals = { "vim" } }
