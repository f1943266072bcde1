try { caster.fatigue = -1; } catch {}
