let m = #{};
loop { m = #{ inner: m }; }
