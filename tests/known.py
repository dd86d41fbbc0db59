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

CLEARING = "S => ; 5*S; C => ; 5*C; O => ; 5*O\n"
READS_M = "S + M => S + M + O; 2*S*M; => M; 0.002; M => ; 0.02*M; M = 0.1\n"
TIRES = "S + R => O + Q; 1*S*R; Q => R; 0.02*Q; R = 1\n"
PAIRING = "S + C => S + C + M; 2*S*C\n"

KINDS = {
    "associative": (CLEARING + READS_M + PAIRING, True, False),
    "two memories": (TWO_MEMORIES, True, True),
    "sensitising": (CLEARING + READS_M + "C => C + M; 0.5*C", False, False),
    "habituating": (CLEARING + TIRES, False, True),
    "relay": (CLEARING + "S => S + O; 3*S", False, False),
    "inert": (CLEARING, None, None),
    "both sensitise": (CLEARING + READS_M + "C => C + M; 0.5*C; S => S + M; 0.5*S", False, False),
    "association on habituation": (
        CLEARING + TIRES + READS_M.replace("2*S*M", "0.3*S*M") + PAIRING,
        True,
        True,
    ),
    "pairing raises the baseline": (
        CLEARING + PAIRING + "M => M + O; M; M => ; 0.02*M; S => S + O; S",
        False,
        False,
    ),
}
"""Each model with whether it is associative and whether it habituates."""

TWO_CUES = """
S => ; 5*S; B => ; 5*B; C => ; 5*C; O => ; 5*O
S + C + F => S + C + M; 3*S*C*F; B + C + F => B + C + N; 3*B*C*F
S + M => S + F; 0.3*S*M; B + N => B + F; 0.3*B*N; M => F; 0.002*M; N => F; 0.002*N
S + M => S + M + O; S*M; B + N => B + N + O; B*N
F = 1
"""

SCHLOEGL = """
2 O => 3 O; 28*O^2; 3 O => 2 O; 20*O^3; O => ; 8*O
Set => Set + O; 5*Set; Set => ; 5*Set; Reset + O => Reset; 40*Reset*O; Reset => ; 5*Reset
"""
"""dO/dt = −20·O·(O − 0.4)·(O − 1): stable at 0 and at 1."""

ACCUMULATOR = (
    "Set + X => O; 30*Set*X; Reset + O => X; 30*Reset*O; Set => ; 0.1*Set; Reset => ; 0.1*Reset; X = 1"
)
MEMORY_IN_THE_INPUT = """
Set => Set + O; 100*Set; Set + O => Set; 100*Set*O
Reset + Set => Reset; 90*Reset*Set; Reset => ; Reset; Reset + O => Reset; 90*Reset*O
"""

LOTKA_VOLTERRA = "O => 2 O; 4*O; O + Y => 2 Y; 4*O*Y; Y => ; 4*Y; O = 2; Y = 1"
BRUSSELATOR = "=> O; 3; 2 O + Y => 3 O; 3*O^2*Y; O => ; 3*O; O = 2; O => Y; 9*O"

XOR = "$A => $A + O; 30*A; $B => $B + O; 30*B; O => ; 30*O; $A + $B + O => $A + $B; 1e5*A*B*O"
"""Right for clean inputs, but a leak of 5% on the one that is off silences it."""

ENZYME = "R: S => P; Vmax*S/(Km + S); Vmax = 2; Km = 0.5; S = 3"
