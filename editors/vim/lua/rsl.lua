-- Connects Neovim's own client to `rslc lsp`, with one server for each project.
local M = {}

local clients = {}

local function project_root()
  local folder = vim.fn.expand('%:p:h')
  local git = vim.fn.finddir('.git', vim.fn.escape(folder, ' ,') .. ';')
  return git == '' and folder or vim.fn.fnamemodify(git, ':p:h:h')
end

function M.attach()
  local command = vim.g.rsl_command or 'rslc'
  if vim.fn.executable(command) == 0 then
    return
  end
  local root = project_root()
  local config = { name = 'rslc', cmd = { command, 'lsp' }, root_dir = root, init_options = vim.g.rsl_settings }
  vim.bo.omnifunc = 'v:lua.vim.lsp.omnifunc'
  if vim.lsp.start then
    vim.lsp.start(config)
    return
  end
  -- Neovim 0.7 leaves it to its caller to share a client.
  if not clients[root] or not vim.lsp.get_client_by_id(clients[root]) then
    clients[root] = vim.lsp.start_client(config)
  end
  vim.lsp.buf_attach_client(0, clients[root])
end

return M
