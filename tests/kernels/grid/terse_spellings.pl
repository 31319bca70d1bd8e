# args: in:i=[3,-4,0,7] out:d=zeros:4x12
# args: in:d=[0.5,-2.25,6] out:d=zeros:3x12
# Operators with no blanks around them, and functions with no parentheses.
## no critic (ProhibitMixedBooleanOperators)
use v5.36;
use PerCUDA;
no warnings 'ambiguous';

sub terse :Kernel(size=>q{in},dim=>1) ($in,$out) {
    my$v=$$in[$x];my$w=$v;my$r=$$out[$x];
    $$r[0]=$w+++$v;
    $$r[1]=$w---1;
    $$r[2]=$v<-1?-$v:- -$v;
    $$r[3]=abs-$v+1;
    $$r[4]=2*sqrt abs$v*4;
    $$r[5]=int($v)*3;
    $$r[6]=int+($v)*3;
    $$r[7]=!!$v+!$v*2;
    $$r[8]=$v%3*2**-1;
    $$r[9]=$#$in-$#{$r}+@$in;
    $$r[10]=CORE::abs($v)+0x1.8p1+0b11+0o17;
    ${$r}[11]=(not$v)+(not($v)||5);
}
