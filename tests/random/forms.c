/* The grammar, in the notation of grammar.h. Each form is defined for all values of its holes. */
#include "grammar.h"

// clang-format off
#define SHIFT "Shift{LeftLogical|RightLogical|RightArithmetic}"
#define COUNT "w:{n|n|BitwiseAnd(_ mask)}"
#define LOGIC "Bitwise{And|Or|Xor}"
#define BOUND "{U|S}{Min|Max}"
#define ORDER "{Less|Greater}Than{|Equal}"
#define COMPARE "{IEqual|INotEqual|U" ORDER "|S" ORDER "|S" ORDER "}"
#define COMPARE_REALS "F{Ord|Unord}{Equal|NotEqual|" ORDER "|" ORDER "}"
#define RESIZE "{U|S}Convert"
#define ATOMIC "Atomic{IAdd|IAdd|ISub|" BOUND "|And|Or|Xor|Exchange}"
#define RELAXED "w:1 0"

/* Built-ins by their numbers, and subgroup operations at the scope of a subgroup. */
#define LANE "Load(@builtin(41))"
#define LAST_LANE "ISub(Load(@builtin(36)) 1)"
#define ACTIVE "w4:GroupBallot(w:3 b:1)"
#define IF_ACTIVE(lane, value) "Select(b:GroupBallotBitExtract(w:3 " ACTIVE " w:" lane ") t:" value " y)"
#define OVER_LANES(name, value) "Group" name "(w:3 {#0 t:" value "|#{1|2} t:" value "|#3 t:" value " w:{2|4|8}})"

#define OWN_ROW(place) "IAdd(IMul(Load(invocation) row) " place ")"
#define ROWS(place) "@rows(" OWN_ROW(place) ")"
#define SHARED "@shared(IAdd(IMul(Load(local) 8) $place))"
#define ANY_SHARED "@shared(IAdd(IMul(UMod({_|IAdd(Load(local) <40)} size) 8) $place))"
#define FAR(place) "@far(IAdd(Bitcast(w2:CompositeConstruct(w:Load(@push(16)) Load(@push(17)))) " \
                   "UConvert(w:IMul(" OWN_ROW(place) " stride))))"
#define RESULT "@results(" OWN_ROW("slot") ")"
#define FROM_VECTOR(pointer) "CompositeExtract({t4:Load(" pointer ") #of4|t2:Load(" pointer ") #of2})"

/* Where an invocation's values start from. */
static const Form input[] = {
    {4, INTEGERS, DIVERGENT, "Load(@input(IAdd(Load(invocation) IAdd(<100 lane))))"},
    {2, INTEGERS, DIVERGENT, FROM_VECTOR("@input(BitwiseAnd(IAdd(Load(invocation) <64) 63))")},
    {2, INTEGERS, 0, "Load(@input(IAdd(<200 lane)))"},
    {2, WORDS, 0, "Load(@push(IAdd(<12 lane)))"},
    {1, BYTES | SHORTS, 0, "UConvert(w:Load(@push(<16)))"},
    {2, WORDS, 0, "CompositeExtract(w4:Load(@block({<8|<64})) #of4)"},
    {1, SINGLES, 0, "ConvertSToF(w:CompositeExtract(w4:Load(@block(<8)) #of4))"},
    {6, WORDS, DIVERGENT | VERTEX, "CompositeExtract(w4:Load(@attribute(0)) #of4)"},
    {6, SINGLES, DIVERGENT | VERTEX, "CompositeExtract(t4:Load(@attribute({1|1|2})) #of4)"},
    {4, REALS, DIVERGENT, "Load(@reals(BitwiseAnd(IAdd(Load(invocation) IAdd(<64 lane)) 63)))"},
    {2, REALS, DIVERGENT, FROM_VECTOR("@reals(BitwiseAnd(IAdd(Load(invocation) <16) 15))")},
    {2, REALS, 0, "Load(@reals(IAdd(<60 lane)))"},
    {1, BOOLS, 0, "INotEqual(w:BitwiseAnd($input {1|2|4}) 0)"},
};

static const Form leaf[] = {
    {24, SCALARS, VARYING, "Load(variable)"},
    {3, NUMBERS, 0, "k"},
    {3, SCALARS, 0, "$input"},
    {3, INTEGERS, IN_LOOP, "UConvert(w:Load(counter))"},
    {1, INTEGERS, VARYING, "UConvert(w:Load(stopped))"},
    {2, INTEGERS, DIVERGENT, "UConvert(w:Load({invocation|local}))"},
    {1, WORDS, DIVERGENT | COMPUTE, "CompositeExtract(w3:Load(@builtin({27|28})) #{0|1|2})"},
    {1, WORDS, COMPUTE, "CompositeExtract(w3:Load(@builtin({24|26})) #{0|0|1})"},
    {1, WORDS, DIVERGENT | SUBGROUPS, "{" LANE "|CompositeExtract(w4:Load(@builtin(44{16|17|18|19|20})) #0)}"},
    {1, WORDS, VARYING | SUBGROUPS, "Load(@builtin({36|38|40}))"},
};

/* An index into a row. */
static const Form place[] = {
    {4, WORDS, 0, "IAdd(<5 lane)"},
    {1, WORDS, 0, "ISub(7 lane)"},
    {1, WORDS, 0, "{BitwiseOr(BitwiseAnd(_ 4) lane)|ShiftRightLogical(IAdd(BitwiseAnd(_ 7) {2|4|5}) 1)|IMul(IAdd(BitwiseAnd(_ 1) 1) 3)|BitwiseAnd(IAdd(_ {4|8}) 6)}"},
    {1, WORDS, 0, "{BitwiseAnd(_ 7)|UMod(_ 7)|UMin(_ 7)}"},
    {2, WORDS, 0, "IAdd(BitwiseAnd(_ {3|4}) lane)"},
    {3, WORDS, IN_LOOP, "IAdd(BitwiseAnd(Load(counter) 3) {lane|<5})"},
};

/* A whole number from -4 to 4. Short sums of products of these are exact, however they are fused. */
static const Form small[] = {
    {3, REALS, 0, "Load(@small(IAdd(BitwiseAnd({_|$leaf} 60) lane)))"},
    {2, REALS, 0, "{|?FNegate}(" FROM_VECTOR("@small(BitwiseAnd($leaf 15))") ")"},
    {2, REALS, 0, "ConvertSToF(w:ISub(BitwiseAnd($leaf 7) 4))"},
    {1, REALS, 0, "{1|-1|2|3|-4|0}"},
    {4, SINGLES, DIVERGENT | VERTEX, "CompositeExtract(t4:Load(@attribute(2)) #of4)"},
};

static const Form finite[] = {
    {1, SINGLES | DOUBLES, 0, "NClamp(_ -1e30 1e30)"},
    {1, REALS, 0, "NClamp(_ -3e4 3e4)"},
};

/* Arithmetic whose result may be stored as it is: the reference knows which of its bits are free. */
static const Form real[] = {
    {8, REALS, 0, "F{Add|Sub|Mul}(_ _)"},
    {3, REALS, 0, "F{Add|Mul}(_ {k|1|-1|0|2|0.5})"},
    {3, REALS, PROMISES, "Fma(_ {_|k} {_|_|k})"},
    {3, REALS, 0, "{FNegate|FAbs}(_)"},
    {2, REALS, 0, "F{Add|Mul}({FNegate|FAbs}(_) {|FNegate}({|FAbs}(_)))"},
    {3, REALS, 0, "N{Min|Max}(_ {_|k})"},
    {2, REALS, 0, "NClamp({_|$real} {0 1|0 1|-1 1|-2.5 100})"},
    {1, REALS, 0, "NMax(NMin(_ 1) 0)"},
    {2, REALS, 0, "{Floor|Ceil|Trunc|RoundEven}(_)"},
    {1, REALS, PROMISES, "{Fract|FSign}($finite)"},
    {1, REALS, PROMISES, "Ldexp(_ w:ISub(BitwiseAnd(_ 15) 7))"},
    {1, SINGLES | DOUBLES, 0, "CompositeExtract(ts:FrexpStruct(t:$finite) #0)"},
    {1, REALS, 0, "FMul(_ Select(b:_ t:{-1 1|1 -1|8 0.125|-16 -64}))"},
    {3, REALS, 0, "Convert{U|S}ToF(i:_)"},
    {1, REALS, 0, "ConvertUToF(w:BitwiseAnd(ShiftRightLogical(_ {0|8|16|24}) 255))"},
    {3, REALS, 0, "{|FNegate}(?F{Add|Sub}(?FMul($small $small) $small))"},
    {1, REALS, 0, "?FAdd(?FAdd(?FMul($small $small) ?FMul($small $small)) $small)"},
    {1, REALS, 0, "?FNegate(?F{Mul|Add}(?FMul($small {0.5|2|3}) {$small|4}))"},
    {1, REALS, 0, "?Dot(t3:CompositeConstruct(t:$small $small $small) t3:CompositeConstruct(t:$small $small $small))"},
    {1, REALS, 0, "?Dot(t4:Load(@small(BitwiseAnd($leaf 15))) Load(@small(<16)))"},
    {1, REALS, 0, "?FAdd(?Dot(t3:VectorShuffle(t4:Load(@small(3)) Load(@small(3)) #0 #1 #2) t3:CompositeConstruct(t:$small $small $small)) $small)"},
    {1, SINGLES, DIVERGENT | VERTEX, "?Dot(t4:Load(@attribute(2)) Load(@small(IAdd(<12 lane))))"},
    {2, SINGLES, DIVERGENT | VERTEX, "?Dot(t4:CompositeConstruct(t3:VectorShuffle(t4:Load(@attribute(2)) Load(@attribute(2)) #0 #1 #2) t:1) t4:Load(@small(IAdd(<12 lane))))"},
    {1, REALS, 0, "{|FNegate}(FConvert(f:FConvert(t:{|FNegate}({Trunc|RoundEven}(_)))))"},
};

static const Form value[] = {
    {16, INTEGERS, 0, "I{Add|Add|Sub|Mul}(_ {_|_|k})"},
    {8, INTEGERS, 0, LOGIC "(_ {_|k})"},
    {6, INTEGERS, 0, SHIFT "(_ " COUNT ")"},
    {3, INTEGERS, 0, "{Not|SNegate|SAbs|SSign}(_)"},
    {3, INTEGERS, 0, BOUND "(_ {_|k})"},
    {6, INTEGERS, 0, RESIZE "(i:_)"},
    {1, INTEGERS, 0, "U{Div|Mod}(_ UMax({_|k|k|<20} 1))"},
    {1, INTEGERS, PROMISES, "S{Div|Rem|Mod}(SMax(_ IAdd(least 1)) {BitwiseOr({_|k} 1)|{2|3|7|8|-4|-6}})"},
    {1, INTEGERS, 0, "U{Div|Mod}(_ ShiftLeftLogical(1 " COUNT "))"},
    {1, WORDS | LONGS, PROMISES, "CompositeExtract(tp:{IAddCarry|ISubBorrow|UMulExtended|SMulExtended}(t:_ {_|k}) #1)"},
    {2, WORDS, 0, "{BitCount|BitReverse|FindILsb|FindUMsb|FindSMsb}(_)"},
    {2, WORDS, 0, "BitField{{U|S}Extract(_|Insert(_ _} {<17|BitwiseAnd(_ 15)} {<17|<17|BitwiseAnd(_ 15)})"},
    {1, WORDS, BYTES, "IAdd({U|S|SU}Dot(_ _ #0) _)"},

    /* What the combiner looks for, and near misses. */
    {2, INTEGERS, 0, "I{Add|Sub}(I{Add|Sub}(x {y|k}) {x|y|k|I{Add|Sub}(x z)})"},
    {2, INTEGERS, 0, "I{Add|Sub}({IMul(x {k|<20})|ShiftLeftLogical(x w:n)} {x|_|k|BitwiseAnd(x k)})"},
    {1, INTEGERS, 0, "{IMul(IAdd(_ k) <20)|IMul(IMul(_ ~_) ~_)|IAdd(IAdd(_ ~_) ~_)}"},
    {2, INTEGERS, 0, "I{Add|Mul}(BitwiseAnd(_ {15|0xff|0xffff|0xffffff}) BitwiseAnd(_ {15|0xffff|0xffffff|k}))"},
    {2, INTEGERS, 0, LOGIC "(" LOGIC "({x|Not(x)} {y|k}) {x|Not(y)|k|" LOGIC "(x k)})"},
    {1, INTEGERS, 0, "BitwiseOr(BitwiseAnd(_ z) BitwiseAnd(_ Not(z)))"},
    {3, INTEGERS, 0, SHIFT "({" SHIFT "(_ w:n)|BitwiseAnd(_ k)|IAdd(BitwiseAnd(_ 63) k)} w:n)"},
    {3, INTEGERS, 0, "BitwiseAnd(" SHIFT "(_ " COUNT ") {1|15|255|0xffff|k})"},
    {1, INTEGERS, 0, "Bitwise{Or|Or|Xor}(ShiftLeftLogical(x w:{1|3|5}) ShiftRightLogical({x|y} w:ISub(bits {1|3|5})))"},
    {1, INTEGERS, 0, "BitwiseOr(ShiftLeftLogical(x w:BitwiseAnd(y mask)) ShiftRightLogical({x|x|z} w:BitwiseAnd(SNegate(y) mask)))"},
    {2, INTEGERS, 0, BOUND "(" BOUND "(_ {k|<100|-100}) {k|<100|-100})"},
    {1, SHORTS, LONGS, "UConvert(d:{SMin(SMax(_ {-32768|-32769|-3|100}) {32767|32768|255|10})|SMax(SMin(_ {32767|10}) {-32768|-3|100})})"},
    {1, WORDS, SHORTS, "Bitcast(h2:UConvert(w2:CompositeConstruct(w:SMin(SMax(_ -32768) 32767) SMin(SMax(_ -32768) {32767|255}))))"},
    {2, INTEGERS, 0, RESIZE "(i:{I{Add|Mul}|" LOGIC "|" BOUND "}(" RESIZE "(t:_) {k|" RESIZE "(t:_)}))"},
    {1, WORDS, LONGS, "UConvert(d:ShiftRightLogical(IMul(" RESIZE "(w:_) " RESIZE "(w:_)) w:32))"},
    {2, INTEGERS, 0, "Select(b:" COMPARE "(t:x {y|y|0}) t:{x y|y x|SNegate(x) x|x z})"},
    {2, INTEGERS, 0, "{I{Add|Mul}|" LOGIC "}(Select(b:_ t:{1 0|-1 0|0 1|k k|_ 0}) _)"},
    {1, INTEGERS, 0, "Select(b:I{|Not}Equal(t:BitwiseAnd(_ {1|8|least}) 0) t:{1 0|0 -1|8 0})"},
    {1, INTEGERS, 0, "Select(b:p t:{Select(b:{p|q} t:x y) {x|y|z}|IAdd(x y) IAdd(z x)})"},
    {1, WORDS, SHORTS, "Bitcast(h2:CompositeConstruct(h:_ _))"},
    {1, WORDS, BYTES, "Bitcast(c4:CompositeConstruct(c:_ _ $leaf $leaf))"},
    {1, LONGS, 0, "Bitcast(w2:CompositeConstruct(w:_ _))"},
    {2, SHORTS, 0, "CompositeExtract(h2:Bitcast(w:_) #of2)"},
    {2, BYTES, 0, "CompositeExtract(c4:Bitcast(w:_) #of4)"},
    {1, WORDS, LONGS, "CompositeExtract(w2:Bitcast(d:_) #of2)"},

    {48, REALS, 0, "$real"},
    {4, REALS, 0, "FConvert(f:_)"},
    {3, REALS, 0, "Select(b:" COMPARE_REALS "(t:x {y|0|2}) t:{x y|y x|x 0|2 x})"},
    {1, REALS, 0, "Step($finite $finite)"},
    {1, SINGLES, 0, "Bitcast(w:BitwiseOr(BitwiseAnd(_ 0x83ffffff) 0x3c000000))"},
    {1, SINGLES, 0, "CompositeExtract(e2:UnpackHalf2x16(w:BitwiseOr(BitwiseAnd(_ 0xbfffbfff) 0x04000400)) #of2)"},
    {4, WORDS | LONGS, SINGLES, "Select(b:FUnordEqual(e:x 0) t:7 UConvert(w:Bitcast(e:x)))"},
    {3, WORDS, DOUBLES | LONGS, "Select(b:FUnordEqual(f:x 0) t:7 UConvert(d:ShiftRightLogical(UConvert(j:Bitcast(f:x)) w:{0|8})))"},
    {1, WORDS, SINGLES | PROMISES, "BitwiseAnd(PackHalf2x16(e2:CompositeConstruct(e:$finite $finite)) 0x7fff7fff)"},
    {2, INTEGERS, SINGLES, "ConvertFTo{S(f:NClamp(_ -128 127))|U(f:NClamp(_ 0 255))}"},
    {2, WORDS | LONGS, SINGLES, "ConvertFTo{S(f:NClamp($finite -2e9 2e9))|U(f:NClamp($finite 0 4e9))}"},
    {1, LONGS, SINGLES, "ConvertFTo{S(f:NClamp($finite -9e18 9e18))|U(f:NClamp($finite 0 18e18))}"},

    /* Tests, with those that a flag from an earlier instruction may stand for. */
    {12, BOOLS, 0, "ULessThan(w:BitwiseAnd(_ 7) {2|3|4|5|6})"},
    {10, BOOLS, 0, COMPARE "(i:_ {_|_|k|0})"},
    {6, BOOLS, 0, COMPARE "(i:{ISub|IAdd|BitwiseAnd|BitwiseXor|IMul|SMin}(_ {_|k}) 0)"},
    {2, BOOLS, 0, COMPARE "(i:{SNegate|SAbs}(_) {0|_})"},
    {8, BOOLS, SINGLES, COMPARE_REALS "(f:_ {_|_|k|0})"},
    {4, BOOLS, SINGLES, COMPARE_REALS "(f:{|FNegate}($real) 0)"},
    {1, BOOLS, SINGLES, "Is{Nan|Inf}(f:_)"},
    {8, BOOLS, 0, "Logical{And|Or|Equal|NotEqual}(_ _)"},
    {3, BOOLS, 0, "LogicalNot(_)"},
    {2, BOOLS, 0, "{Any|All}(b3:" COMPARE "(w3:CompositeConstruct(w:_ $leaf $leaf) w3:CompositeConstruct(w:$leaf $leaf $leaf)))"},
    {1, BOOLS, 0, "{Any|All}(b4:" COMPARE "(w4:Load(@input(BitwiseAnd($leaf 63))) Load(@block(<8))))"},
    {3, INTEGERS, 0, "Select(b:" COMPARE "(t:{x y|y x|x 0}) t:{ISub(x y)|ISub(y x)|IAdd(x y)} {_|ISub(x y)})"},
    {3, REALS, 0, "Select(b:" COMPARE_REALS "(t:{x y|y x}) t:{FSub(x y)|NClamp(FSub(x y) 0 1)} {_|FSub(x y)})"},
    {5, INTEGERS, 0, "BitwiseXor({ISub(x y)|ISub(y x)|IAdd(x y)} Select(b:" COMPARE "(t:{x y|x y|y x}) t:_ $leaf))"},
    {5, REALS, 0, "NMax({|FNegate}(FSub(x y)) Select(b:" COMPARE_REALS "(t:{x y|y x}) t:_ $leaf))"},
    {3, INTEGERS, 0, "IAdd(IAdd(x Select(b:p t:y $leaf)) Select(b:" COMPARE "(t:{x|y} 0) t:Select(b:{p|q} t:$leaf x) $leaf))"},
    {6, SCALARS, 0, "Select(b:_ t:_ _)"},
    {1, NUMBERS, 0, "VectorExtractDynamic(t4:CompositeConstruct(t:$leaf $leaf $leaf $leaf) w:BitwiseAnd(_ 3))"},

    {2, INTEGERS, 0, "Load(@input(IAdd(BitwiseAnd(_ {127|252}) lane)))"},
    {1, WORDS, PROMISES, "Load(@input(IAdd(BitwiseAnd(_ 0x21f) lane)))"}, /* half are out of bounds */
    {1, WORDS, 0, "{CompositeExtract(w4:Load(@block(BitwiseAnd(_ 63))) #of4)|Load(@push(BitwiseAnd(~_ 15)))}"},
    {2, REALS, 0, "Load(@reals(IAdd(BitwiseAnd(_ 60) lane)))"},
    {6, INTEGERS, BUFFER_ARRAYS, "Load(@chosen(BitwiseAnd(_ 1) IAdd(BitwiseAnd(_ 124) lane)))"},
    {16, SINGLES, VARYING | QUADS | FULL, "DPd{x|y}Fine($small)"},
    {3, INTEGERS, DIVERGENT | STORES, "Load(" ROWS("$place") ")"},
    {1, INTEGERS, DIVERGENT | STORES, FROM_VECTOR(ROWS("<2"))},
    {3, INTEGERS, DIVERGENT | ADDRESSES, "{Load(" FAR("$place") ")|CompositeExtract(t2:Load(" FAR("<4") ") #of2)}"},
    {4, NUMBERS, VARYING | ARRAYS, "Load(@private($place))"},
    {4, NUMBERS, DIVERGENT | OWN_SHARED, "Load(" SHARED ")"},
    {24, NUMBERS, VARYING | READ_SHARED, "Load({" ANY_SHARED "|@shared($place)})"},
    {2, WORDS, DIVERGENT | ATOMICS, "{" ATOMIC "(" ROWS("$place") " " RELAXED " t:_)|$swap}"},
    {2, WORDS, DIVERGENT | ATOMICS | OWN_SHARED, ATOMIC "(" SHARED " " RELAXED " t:_)"},
    {2, LONGS, DIVERGENT | LONG_ATOMICS | OWN_SHARED, ATOMIC "(" SHARED " " RELAXED " t:_)"},
    {1, WORDS, DIVERGENT | ATOMICS | ADDRESSES, ATOMIC "(" FAR("$place") " " RELAXED " t:_)"},
    {2, LONGS, DIVERGENT | ATOMICS | LONG_ATOMICS, "{" ATOMIC "(" ROWS("$place") " " RELAXED " t:_)|$swap}"},

    {14, SCALARS, VARYING | SUBGROUPS, "$subgroup"},
};

static const Form swap[] = {
    {1, INTEGERS, 0, "AtomicCompareExchange(" ROWS("3") " " RELAXED " 0 t:_ {_|Load(" ROWS("3") ")})"},
};

static const Form subgroup[] = {
    {6, INTEGERS, 0, OVER_LANES("{IAdd|IAdd|IMul|" BOUND "|" LOGIC "}", "_")},
    {3, REALS, 0, OVER_LANES("FAdd", "$small")},
    {1, REALS, 0, OVER_LANES("FMul", "Select(b:_ t:1 -1)")},
    {3, REALS, 0, OVER_LANES("F{Min|Max}", "$finite")},
    {1, BOOLS, 0, OVER_LANES("Logical{And|Or|Xor}", "_")},
    {2, SCALARS, 0, "GroupBroadcastFirst(w:3 t:_)"},
    {1, SCALARS, 0, "GroupBroadcast(w:3 t:_ w:GroupBallotFind{L|M}SB(w:3 " ACTIVE "))"},
    {1, SCALARS, 0, IF_ACTIVE("5", "GroupBroadcast(w:3 t:x w:5)")},
    {2, SCALARS, 0, IF_ACTIVE("BitwiseAnd(z " LAST_LANE ")", "GroupShuffle(w:3 t:x w:BitwiseAnd(z " LAST_LANE "))")},
    {2, SCALARS, 0, IF_ACTIVE("BitwiseXor(" LANE " 1)", "Group{ShuffleXor(w:3 t:x w:1)|QuadSwap(w:3 t:x w:0)}")},
    {1, SCALARS, 0, IF_ACTIVE("BitwiseXor(" LANE " 3)", "Group{ShuffleXor(w:3 t:x w:3)|QuadSwap(w:3 t:x w:2)}")},
    {1, SCALARS, 0, IF_ACTIVE("BitwiseXor(" LANE " 4)", "GroupShuffleXor(w:3 t:x w:4)")},
    {1, SCALARS, 0, IF_ACTIVE("BitwiseOr(" LANE " 3)", "GroupQuadBroadcast(w:3 t:x w:3)")},
    {1, SCALARS, 0, "Select(b:ULessThan(w:" LANE " 2) t:y " IF_ACTIVE("ISub(UMax(" LANE " 2) 2)", "GroupShuffleUp(w:3 t:x w:2)") ")"},
    {1, SCALARS, 0, "Select(b:IEqual(w:" LANE " " LAST_LANE ") t:y " IF_ACTIVE("UMin(IAdd(" LANE " 1) " LAST_LANE ")", "GroupShuffleDown(w:3 t:x w:1)") ")"},
    /* In a full subgroup every lane is there to be read, and the move can fold into its user. */
    {8, INTEGERS, FULL, "{IAdd|ISub|UMin|" LOGIC "}({$neighbour _|_ $neighbour})"},
    {2, INTEGERS, FULL, SHIFT "({$neighbour w:BitwiseAnd(_ mask)|_ w:GroupQuadSwap(w:3 BitwiseAnd(_ mask) 0)})"},
    {8, REALS, FULL, "{F{Add|Sub|Mul}|NMax}({{|FNegate|FAbs}($neighbour) _|_ $neighbour})"},
    {4, BOOLS, FULL, COMPARE "(w:{$neighbour _|_ $neighbour})"},
    {4, BOOLS, 0, "{Group{All|Any}(w:3 b:_)|GroupElect(w:3)|GroupAllEqual(w:3 w:BitwiseAnd(_ 1))}"},
    {1, BOOLS, 0, "GroupInverseBallot(w:3 w4:GroupBallot(w:3 b:_))"},
    {3, WORDS, 0, "CompositeExtract(w4:GroupBallot(w:3 b:_) #{0|0|1})"},
    {2, WORDS, 0, "GroupBallotBitCount(w:3 #{0|1|2} w4:GroupBallot(w:3 b:{_|1}))"},
    /* Which lane finds which sum is open, but not the set of them. */
    {2, WORDS, ATOMICS, "GroupBitwiseXor(w:3 #0 t:AtomicIAdd(@totals(IAdd(GroupBroadcastFirst(3 Load(invocation)) 128)) " RELAXED " t:{1|GroupBroadcastFirst(3 _)}))"},
};

static const Form neighbour[] = {
    {3, NUMBERS, 0, "Group{ShuffleXor(w:3 t:_ w:{1|2|3|4|7})|Quad{Swap|Broadcast}(w:3 t:_ w:<3)|Broadcast(w:3 t:_ w:<8)}"},
    {1, NUMBERS, 0, "GroupShuffleXor(w:3 t:_ w:BitwiseAnd({8|15|16|31|32} " LAST_LANE "))"},
};

static const Form assignment[] = {
    {4, SCALARS, 0, "Store(target _)"},
    {1, SCALARS, 0, "Store(target Load(variable))"},
    {3, INTEGERS, 0, "Store(target {IAdd|BitwiseXor}(Load(variable) _))"},
    {1, REALS, 0, "Store(target FAdd(Load(variable) _))"},
};

/* What may be seen of a float: what arithmetic gives, since any may change the sign of a zero.
 * The reader folds an approximation of a constant, and only Lathe must then match its last bit. */
static const Form shown[] = {
    {1, INTEGERS, 0, "_"},
    {8, REALS, 0, "$real"},
    {2, REALS, PROMISES, "{Sqrt|InverseSqrt}(NClamp(_ 1e-3 3e4))"},
    {1, HALVES | SINGLES, PROMISES, "{Exp2(NClamp(_ -12 12))|Log2(NClamp(_ 2 3e4))}"},
    {1, REALS, PROMISES, "FDiv(1 NClamp(_ 1e-3 1e3))"},
    {1, DOUBLES, PROMISES, "FDiv(_ NMax(_ 1e-3))"},
};

static const Form statement[] = {
    {24, SCALARS, 0, "$assignment"},
    {8, SCALARS, 0, "~$assignment"},
    {5, NUMBERS, STORES, "Store(" RESULT " $shown)"},
    {4, NUMBERS, STORES | EVEN_LANES, "tv:Store(" RESULT " Lanes($shown))"},
    {4, INTEGERS, STORES, "Store(" ROWS("$place") " _)"},
    {2, INTEGERS, STORES | EVEN_LANES, "tv:Store(" ROWS("<2") " Lanes(_))"},
    {4, INTEGERS, ADDRESSES, "Store(" FAR("$place") " _)"},
    {2, INTEGERS, STORES, "Both(Store(" ROWS("IAdd(BitwiseAnd(p 3) lane)") " _) Store(target Load(" ROWS("IAdd(BitwiseAnd(p 3) {lane|1})") ")))"},
    {1, WORDS, STORES | PROMISES, "Both(Store(" ROWS("BitwiseAnd(p 0x40003)") " _) Store(target Load(" ROWS("BitwiseAnd(p 0x40003)") ")))"}, /* out of bounds */
    {6, NUMBERS, ARRAYS, "Store(@private($place) _)"},
    {8, NUMBERS, OWN_SHARED, "Store(" SHARED " _)"},
    {24, WORDS, SUM_SHARED | ATOMICS, "AtomicIAdd({" ANY_SHARED "|@shared(<8)} " RELAXED " t:_)"},
    {1, WORDS, COMPUTE, "MemoryBarrier({1|2} {0x48|0x108})"},
    /* All invocations meet in the totals, where each operation has its own places. */
    {3, WORDS, ATOMICS, "Atomic{IAdd(@totals({<8|BitwiseAnd(_ 7)})|Xor(@totals(IAdd(<8 8))|UMax(@totals(IAdd(<8 16))|SMin(@totals(IAdd(<8 24))} " RELAXED " t:{_|~_|1})"},
    {2, LONGS, ATOMICS | LONG_ATOMICS, "Atomic{IAdd(@totals(IAdd(<8 32))|SMax(@totals(IAdd(<8 40))} " RELAXED " t:_)"},
};

/* These take `r`: a variable, and the word of an output. */
static const Form result[] = {
    {1, INTEGERS, 0, "Store(" RESULT " Load(r))"},
    {1, REALS, 0, "Store(" RESULT " FNegate(Load(r)))"},
    {1, BOOLS, 0, "w:Store(" RESULT " Select(b:Load(r) w:1 2))"},
};

static const Form digest[] = {
    {1, BYTES | SHORTS | WORDS, 0, "w:UConvert(t:Load(r))"},
    {1, LONGS, 0, "w:UConvert(d:IAdd(Load(r) ShiftRightLogical(Load(r) w:32)))"},
    {1, REALS, 0, "w:Bitcast(e:FNegate(FConvert(t:Load(r))))"},
    {1, BOOLS, 0, "w:Select(b:Load(r) w:1 2)"},
};

static const Form own[] = {
    {1, NUMBERS, 0, "@shared(IAdd(IMul(Load(local) 8) r))"},
};

#define RULE(name) {#name, name, COUNT_OF(name)}
const Rule rules[] = {
    RULE(value), RULE(leaf), RULE(input), RULE(place), RULE(small), RULE(finite), RULE(real),
    RULE(swap), RULE(subgroup), RULE(neighbour), RULE(assignment), RULE(shown), RULE(statement),
    RULE(result), RULE(digest), RULE(own), {0},
};
