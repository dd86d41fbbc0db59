"""Small models whose mechanisms are known because they were designed so."""

TWO_MEMORIES = """
read: S + L => O + T; 8*S*L
write: C + T => 2 L; 20*C*T
=> L; 0.02
S => ; 15*S; C => ; 15*C; O => ; 5*O; T => ; 3*T; L => ; 0.03*L
2 L => L; 0.05*L^2
L = 0.3
"""

USELESS = """
idle1: P => Q; 2*P
idle2: Q + P => R; 1*Q*P
idle3: O + R => O + P; 0.5*O*R
P = 1
"""
