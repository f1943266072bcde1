let m = #{};
loop { m.left = m; m.right = m; }
