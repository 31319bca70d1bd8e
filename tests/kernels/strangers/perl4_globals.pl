# args: 12 18 30 8
# A script from before `my`: every variable is global.
use PerCUDA;

sub gcd {
    local($u, $v) = @_;
    ($u, $v) = ($v, $u % $v) while $v;
    $u;
}

sub lcm :Kernel {
    $result = 1;
    foreach $n (@_) {
        $result = $result * $n / &gcd($result, $n);
    }
    $result;
}
