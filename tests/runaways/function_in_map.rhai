fn again(m) { m.len(m) }
again(#{ len: again });
