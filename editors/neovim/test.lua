-- Drives the server through Neovim's own client: nvim --clean --headless -l test.lua examples/saxpy.s
dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), 'gfxasm.lua'))
vim.cmd('filetype on')
vim.cmd.edit({ arg[1], magic = { file = false } })

local function wait_for(what, condition)
  assert(vim.wait(60000, condition, 10), 'no ' .. what .. ': ' .. vim.inspect(vim.diagnostic.get(0)))
end

local function go_to(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern) > 0, pattern)
end

local function ask(method)
  local client = vim.lsp.get_clients({ name = 'gfxasm' })[1]
  return assert(client:request_sync(method, vim.lsp.util.make_position_params(0, 'utf-16'), 60000, 0)).result
end

local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n')
end

-- Expects a problem on the cursor's line, and that its quick fix brings back the original text.
local function mend(part, original)
  wait_for('problem', function() return #vim.diagnostic.get(0, { lnum = vim.fn.line('.') - 1 }) > 0 end)
  assert(vim.diagnostic.get(0, { lnum = vim.fn.line('.') - 1 })[1].message:find(part, 1, true), part)
  vim.lsp.buf.code_action({ apply = true, context = { only = { 'quickfix' } } })
  wait_for('fix', function() return text() == original and #vim.diagnostic.get(0) == 0 end)
end

wait_for('server', function() return #vim.lsp.get_clients({ name = 'gfxasm', bufnr = 0 }) > 0 end)
local original = text()

go_to([[^ *\zsv_fmac_f32]])
assert(ask('textDocument/hover').contents.value:find('v_fmac_f32_e32 v3, s8, v2', 1, true))
vim.cmd('normal! 5l')
assert(vim.iter(ask('textDocument/completion').items):any(function(item) return item.label == 'v_fma_f64' end))

go_to([[s\[s_group\], \zsGROUP_SIZE]])
assert(ask('textDocument/hover').contents.value:find('GROUP_SIZE = 256', 1, true))
vim.lsp.buf.definition()
wait_for('jump', function() return vim.api.nvim_get_current_line() == '.set GROUP_SIZE, 256' end)

go_to([[^ *v_fmac_f32]])
vim.cmd('substitute/v_fmac_f32/v_fmacc_f32/')
mend('unknown instruction', original)

go_to([[s_waitcnt vmcnt(0)]])
vim.cmd('delete')
mend('s_waitcnt vmcnt(0)', original)

print('Neovim passes\n')
