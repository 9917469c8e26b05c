-- Uses the language server as a designer would, in text whose offsets differ in bytes, characters
-- and UTF-16.
local function same(found, wanted)
    assert(vim.deep_equal(found, wanted), vim.inspect(found) .. " is not " .. vim.inspect(wanted))
end

vim.o.hidden = true
local id = vim.lsp.start_client({
    cmd = { os.getenv("SPIRANT"), "lsp" },
    root_dir = vim.fn.getcwd(),
    flags = { debounce_text_changes = 0 },
})
vim.cmd("edit " .. vim.fn.fnameescape("deep/𝄞 ben.scr"))
local buffer = vim.api.nvim_get_current_buf()
vim.lsp.buf_attach_client(buffer, id)
assert(vim.wait(30000, function() return (vim.lsp.get_client_by_id(id) or {}).initialized end))

-- The cursor goes to where `text` begins on that line.
local function ask(method, line, text, more)
    vim.api.nvim_win_set_cursor(0, { line, vim.fn.getline(line):find(text, 1, true) - 1 })
    local position = vim.lsp.util.make_position_params(0, "utf-16")
    local params = vim.tbl_extend("force", position, more or {})
    local answer = vim.lsp.buf_request_sync(buffer, "textDocument/" .. method, params, 30000)[id]
    return answer.result, answer.error or answer.err
end

local function write(lines, errors)
    vim.api.nvim_buf_set_lines(buffer, 0, -1, true, lines)
    local function has_them() return #vim.diagnostic.get(buffer) == errors end
    assert(vim.wait(30000, has_them), vim.inspect(vim.diagnostic.get(buffer)))
end

local half_typed = 'scene s { emitter("𝄞😀").højde = højd'
write({ half_typed .. " }", "sound t { play taps; wait 1s * heart_rate; if" }, 3)
local function is_on_first_line(found) return found.lnum == 0 end
local unknown = vim.tbl_filter(is_on_first_line, vim.diagnostic.get(buffer))[1]
same({ unknown.col, unknown.end_col }, { #half_typed - #"højd", #half_typed })
local completions = ask("completion", 1, " }")
assert(#vim.tbl_filter(function(item) return item.label == "højde" end, completions) == 1)
assert(ask("hover", 1, "højde").contents.value:find("How high she is.", 1, true))
-- Takes are loaded in the background.
local function taps() return ask("hover", 2, "taps").contents.value end
assert(vim.wait(30000, function() return taps():find("0.100 s", 1, true) ~= nil end))
same(ask("definition", 1, "højde").range.start, { line = 2, character = 6 })
assert(vim.fn.filereadable(vim.uri_to_fname(ask("definition", 2, "heart_rate").uri)) == 1)
local symbols = ask("documentSymbol", 1, "s")
same(vim.tbl_map(function(symbol) return symbol.name end, symbols), { "s", "t" })
same(ask("formatting", 1, "s"), {})

write({ 'scene s{emitter("𝄞😀").højde=højde+1}   // højde' }, 0)
same(#ask("references", 1, "højde", { context = { includeDeclaration = true } }), 3)
assert(select(2, ask("rename", 1, "højde", { newName = "taps" })).message:find("declared twice"))
vim.lsp.util.apply_workspace_edit(ask("rename", 1, "højde", { newName = "高さ" }), "utf-16")
vim.lsp.util.apply_text_edits(ask("formatting", 1, "s"), buffer, "utf-16")
local lines_after_rename = vim.api.nvim_buf_get_lines(buffer, 0, -1, true)
same(lines_after_rename, { 'scene s { emitter("𝄞😀").高さ = 高さ + 1 } // højde' })
vim.cmd("silent wall")
io.stdout:write("done")
vim.cmd("quitall")
