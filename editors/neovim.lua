-- Add these lines to your init.lua.
vim.filetype.add({ extension = { spell = "spellwright" } })

-- The root is checked as one library, so it must hold all that a file refers to. It is the file's repository, or else
-- the working directory if the file is in it, or else the file's folder. The home folder is too wide for the first two.
local function library_root(file)
  local folder = vim.fn.fnamemodify(file, ":p:h")
  local home = vim.fn.resolve(vim.fn.expand("~"))
  local function holds(outer, inner)
    return vim.startswith(vim.fs.normalize(inner) .. "/", (vim.fs.normalize(outer):gsub("/$", "")) .. "/")
  end
  local git = vim.fs.find(".git", { path = folder, upward = true })[1]
  for _, root in ipairs({ git and vim.fs.dirname(git) or vim.fn.getcwd(), vim.fn.getcwd() }) do
    if holds(root, folder) and not holds(root, home) then
      return root
    end
  end
  return folder
end

vim.api.nvim_create_autocmd("FileType", {
  pattern = "spellwright",
  callback = function(event)
    vim.bo.commentstring = "// %s"
    -- On Linux, Neovim watches files only when it is asked to.
    local capabilities = vim.lsp.protocol.make_client_capabilities()
    if vim.fn.has("nvim-0.10") == 1 then
      capabilities.workspace.didChangeWatchedFiles.dynamicRegistration = true
    end
    vim.lsp.start({
      name = "spellwright",
      cmd = { "spellwright", "lsp" },
      root_dir = library_root(vim.api.nvim_buf_get_name(event.buf)),
      capabilities = capabilities,
    })
  end,
})
