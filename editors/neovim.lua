-- Add these lines to your init.lua.
vim.filetype.add({ extension = { spell = "spellwright" } })
vim.api.nvim_create_autocmd("FileType", {
  pattern = "spellwright",
  callback = function(file)
    vim.bo.commentstring = "// %s"
    vim.lsp.start({ name = "spellwright", cmd = { "spellwright", "lsp" }, root_dir = vim.fn.fnamemodify(file.file, ":p:h") })
  end,
})
