-- Edits main.rsl as a user would, with nothing but editors/vim on the runtime path, and prints what happens.
local function say(...)
  io.stdout:write(table.concat({ ... }, ' '), '\n')
end

local function await(what, test)
  assert(vim.wait(60000, test, 10), 'timed out waiting for ' .. what)
end

local function session()
  vim.cmd('edit main.rsl')
  await('diagnostics', function() return #vim.diagnostic.get(0) > 0 end)
  for _, found in ipairs(vim.diagnostic.get(0)) do
    say('diagnostic', vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col), found.code)
  end

  vim.cmd('%s/64 GiB/4 GiB/')
  await('the diagnostic to go', function() return #vim.diagnostic.get(0) == 0 end)
  say('mended, unsaved:', tostring(vim.bo.modified))

  vim.fn.search([[node\.\zsOpSys]])
  local replies = vim.lsp.buf_request_sync(0, 'textDocument/completion', vim.lsp.util.make_position_params(), 60000)
  for _, item in ipairs(vim.lsp.util.text_document_completion_list_to_complete_items(replies[1].result, 'Op')) do
    say('completion', item.word)
  end

  vim.fn.search('Small', 'w')
  vim.lsp.buf.definition()
  await('the jump', function() return vim.fn.expand('%:t') == 'pool.rsl' end)
  say('definition', vim.fn.expand('%:t'), vim.fn.line('.'), vim.fn.expand('<cword>'))

  vim.cmd('buffer main.rsl')
  if vim.lsp.buf.format then
    vim.lsp.buf.format({ timeout_ms = 60000 })
  else
    vim.lsp.buf.formatting_sync(nil, 60000)
  end
  say(table.concat(vim.fn.getline(1, '$'), '\n'))
end

local succeeded, problem = pcall(session)
if not succeeded then
  say(problem)
end
vim.cmd('qall!')
