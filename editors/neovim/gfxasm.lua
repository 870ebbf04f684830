-- For Neovim 0.11 and later. Copy it into init.lua, or to plugin/gfxasm.lua beside that.
vim.lsp.config('gfxasm', {
  cmd = { 'gfxasm', 'lsp' },
  filetypes = { 'asm' },
  root_markers = { '.git' },
})
vim.lsp.enable('gfxasm')
-- Neovim takes a file with a .macro near its top for VMS assembly.
vim.filetype.add({ extension = { s = 'asm', inc = 'asm' } })
